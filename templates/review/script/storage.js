// Opens what `syncbot/report/page/texts.py` packed.

const openChunks = new Map();
const isParsed = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

function unpack(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The chunks follow the script, so that the first view does not wait for them. */
async function openShelf(shelf) {
  const chunk = data.chunk_starts.findLastIndex((start) => start <= shelf);
  if (!openChunks.has(chunk))
    openChunks.set(
      chunk,
      isParsed.then(() => unpack(`chunk-${chunk}`)),
    );
  return (await openChunks.get(chunk))[shelf - data.chunk_starts[chunk]];
}

/** For each line of a version, its place in the shelf's `lines` and `colours`. */
function lineNumbers(shelf, version) {
  return shelf.versions[version].flatMap(([first, length]) => Array.from({ length }, (_, at) => first + at));
}

const linesOf = (shelf, version) => lineNumbers(shelf, version).map((at) => shelf.lines[at]);
