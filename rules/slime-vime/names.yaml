# slime's names and addresses, and the text about slime that must keep them.
version: 1
rules:
  - id: slime-name
    kind: name
    reason: The project is vime.
    from: slime
    to: vime
    examples:
      - file: job.py
        before: 'load("slime_plugins.demo.SlimeHook", env["SLIME_HOME"], out="model_slime")'
        after: 'load("vime_plugins.demo.VimeHook", env["VIME_HOME"], out="model_vime")'

  - id: slime-history
    kind: protect
    reason: Pull requests, issues and commits with these numbers are slime's.
    pattern: THUDM/slime(?:/(?:pull|issues|discussions|commit|blob(?=/[0-9a-f]{40}))/[0-9a-f]+[^\s)>\]"'`]*|#\d+)|[Ss]lime (?:PR )?#\d+
    examples:
      - {before: "Fixed in https://github.com/THUDM/slime/pull/12, after slime #9."}

  - id: slime-credit
    kind: protect
    reason: Credit to slime, and its citation, stay with slime.
    pattern: (?:built on|derived from|forked from|thanks to) \[?slime\b(?:\]\([^)\s]*\))?|slime_github|(?m:^\s*title\s*=\s*\{slime:.*)
    examples:
      - {before: "It is built on [slime](https://github.com/THUDM/slime)."}

  - id: slime-addresses
    kind: protect
    reason: This is slime's own site or image. vime has nothing under the swapped address.
    pattern: (?:thudm\.github\.io/slime|deepwiki\.com/THUDM/slime|slimerl/(?:sglang|slime-test|slime:(?:v\d|nightly))|zhuzilin/slime)[^\s)>\]"'`$]*
    review: true
    examples:
      - {before: "Read https://thudm.github.io/slime/en/ and pull slimerl/sglang:dev."}

  - id: slime-claims
    kind: protect
    reason: This is a claim about slime's history, which is not true of vime.
    pattern: \[?[Ss]lime(?:\]\([^)\s]*\))? is the RL[- ]framework behind
    review: true
    examples:
      - {before: slime is the RL framework behind several models.}

  - id: slime-repository
    kind: text
    reason: Clones and links to files lead to vime's repository.
    pattern: THUDM/slime\b
    to: vllm-project/vime
    examples:
      - {before: "git clone https://github.com/THUDM/slime.git", after: "git clone https://github.com/vllm-project/vime.git"}

  - id: slime-image
    kind: text
    reason: vime's image is published by vLLM.
    pattern: slimerl/slime(?![\w-])
    to: vllm/vime
    examples:
      - {before: "docker run slimerl/slime:latest", after: "docker run vllm/vime:latest"}

  - id: slime-prefix
    kind: text
    reason: vime is a letter shorter than slime, so a slice at the prefix's length cuts in the wrong place.
    pattern: '(?i)\[[5-8]:\](?=[\s\S]{0,300}?["''](?:--)?slime[_.-]?["''])|["''](?:--)?slime[_.-]?["''](?=[\s\S]{0,300}?\[[5-8]:\])'
    to: \g<0>
    review: true
    examples:
      - file: own.py
        before: 'name = key[6:] if key.startswith("slime_") else key'
        after: 'name = key[6:] if key.startswith("vime_") else key'
