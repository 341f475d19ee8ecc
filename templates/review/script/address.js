// The address holds the view, the filter and the open line, as in `#file?path=train.py&line=12`.

let address = { view: "overview", params: {} };

function readAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The filter is kept, unless `params` says otherwise. */
function href(view, params = {}) {
  const given = Object.entries({ q: address.params.q, ...params }).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([key, value]) => [key, printable(value)]));
  return `#${view}${given.length ? "?" : ""}${query.toString().replaceAll("%2F", "/")}`;
}

/** For what has changed on the page already, and needs no step of its own in the history. */
function amendAddress(params) {
  history.replaceState(history.state, "", href(address.view, { ...address.params, ...params }));
  address = readAddress();
}
