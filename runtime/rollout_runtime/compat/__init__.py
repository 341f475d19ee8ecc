"""What syncbot's rules rewrite upstream's SGLang calls to.

Upstream keeps its own routes, payloads and argument names, so its changes to them merge without conflict. Its HTTP
clients are swapped for the ones here, which answer an engine call in the caller's own process by calling the runtime.
"""
