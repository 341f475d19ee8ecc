# SGLang's names, and the text about SGLang that must keep them.
version: 1
rules:
  - id: sglang-name
    kind: name
    reason: The engine is vLLM. Its name is vLLM in prose and VLLM inside an identifier.
    from: sglang
    to: vllm
    forms: {SGLang: VLLM, SGlang: VLLM}
    prose: {SGLang: vLLM, SGlang: vLLM, Sglang: vLLM}
    article: a
    examples:
      - {before: An SGLang server logs to sglang.log., after: A vLLM server logs to vllm.log.}
      - file: pool.py
        before: "class SGLangPool(SglangBase): SGLANG_SLOTS = 2  # one for each SGLang worker"
        after: "class VLLMPool(VllmBase): VLLM_SLOTS = 2  # one for each vLLM worker"

  - id: server-args-name
    kind: name
    reason: vLLM's server takes AsyncEngineArgs, with FrontendArgs; its documentation calls them EngineArgs.
    from: ServerArgs
    to: AsyncEngineArgs
    prose: {ServerArgs: EngineArgs}
    match: word
    examples:
      - file: boot.py
        before: "def boot(options: ServerArgs): ...  # any ServerArgs will do"
        after: "def boot(options: AsyncEngineArgs): ...  # any EngineArgs will do"
      - {file: boot.py, before: 'getattr(module, "ServerArgs")', after: 'getattr(module, "AsyncEngineArgs")'}
      - {before: FakeServerArgs}

  - id: router-requirement
    kind: text
    reason: The two routers number their versions differently, so the bound is left out. Choose one for vllm-router.
    pattern: sglang[-_]router\s*[<>=~]=\s*\d[\w.]*
    to: vllm-router
    review: true
    examples:
      - {file: requirements.txt, before: sglang-router>=0.3.1, after: vllm-router}

  - id: router-title
    kind: text
    reason: SGLang's Model Gateway is vLLM's router.
    pattern: (?:SGLang )?Model Gateway
    to: vLLM router
    examples:
      - {before: Requests pass the SGLang Model Gateway., after: Requests pass the vLLM router.}

  - id: router-package
    kind: text
    reason: The router's package is vllm-router.
    pattern: sgl-(?:router|model-gateway)\b
    to: vllm-router
    examples:
      - {before: Start sgl-router first., after: Start vllm-router first.}

  - id: router-policy
    kind: text
    reason: vllm-router calls this policy consistent_hash.
    pattern: consistent_hashing\b
    to: consistent_hash
    examples:
      - {before: --router-policy consistent_hashing, after: --router-policy consistent_hash}

  - id: sglang-attribution
    kind: protect
    reason: Credit for code that came from SGLang stays with SGLang.
    pattern: '(?:ref:|Ref:|Reference:|copied from|Copied from|adapted from|Adapted from|Borrowed from|Ported from|Taken from|Modified from):? +(?:the +)?\S*(?i:sglang)\S*'
    examples:
      - {file: util.py, before: "# Borrowed from SGLang's scheduler"}

  - id: sglang-addresses
    kind: protect
    reason: This is SGLang's own documentation, blog, repository or image. A swapped address would lead nowhere.
    pattern: (?:https?://[\w.-]*(?:sglang\.(?:ai|io)|lmsys\.org|sgl-project\.github\.io)|sgl-project/|lmsysorg/)[^\s)>\]"'`$]*
    review: true
    examples:
      - {before: "See https://docs.sglang.ai/start/sglang.html and the image lmsysorg/sglang:dev."}

  - id: sglang-workspace
    kind: protect
    reason: This folder, module or command is SGLang's own. vLLM has none like it under the swapped name.
    pattern: |-
      (?x)
      /sgl-workspace [\w./-]*
      # Its source tree.
      | sglang (?<![\w-]sglang) / (?: (?: python | srt | jit_kernel | lang | sgl-\w+ | launch_server ) \b | test/ ) [\w./-]*
      | sglang (?: (?<=python/sglang) | (?<=-packages/sglang) ) (?! [\w-] ) [\w./-]*
      | sglang ["'] (?: , | \ / ) \ ["'] srt \b
      # Its package, apart from what module rules cover.
      | ^ [ \t]* import \ (?: sglang | (?: [\w.]+ , \ )* [\w.]+ , \ sglang ) (?! [\w.] )
      | import \ sglang (?= \ as \ | ; )
      | from \ sglang (?= \ import \b )
      | import_module \( ["'] sglang ["']
      | (?: from | import | -m ) \ sglang \. (?! srt \b | jit_kernel \b | launch_server \b ) \w [\w.]* \b (?= \s | $ )
      | sglang (?<![\w./-]sglang) \. (?: Engine | Runtime \w* | function | gen | lang | utils | test \. \w+ | bench_\w+ ) \b
      # Its other ways to start a server.
      | sglang (?<![\w./-]sglang) \ serve (?= \s+ [-\\$] )
      | sglang_router \. launch_server \b
    review: true
    examples:
      - {file: build.sh, before: cd /sgl-workspace/sglang/python}

  - id: sglang-versions
    kind: protect
    reason: SGLang's versions, commits, extras and image tags mean nothing for vLLM.
    pattern: |-
      (?xi)
      sglang (?:
        # A requirement or a wheel, or a version in a sentence or a tag.
        (?<!\wsglang) (?: \[ [\w,\ -]+ \] )? \ ? (?: (?: [<>=~!]= | [<>] ) \ ? v? (?: \d [\w.*]* | (?= [$%{] ) ) | @ (?= \ ? [\w$] ) )
        | (?<![\w.]sglang) \[ (?: all | srt | dev | blackwell | diffusion ) [\w,\ -]* \]
        | [\ -]? (?: \d+ \. \d+ \. \d | v \d+ \. \d ) [\w.]*
        | -router (?= [<>=~]= [$%{] | \ = \ ["'{] )
        # An image.
        | (?<=[\w}]/sglang) : (?: \w [\w.-]* | (?= \$ ) )
        | : (?: v? \d+ \. \d [\w.-]* | (?: latest | dev | nightly ) \b | (?= \$\{? \w* (?: tag | version ) ) )
        # A name that says what it holds.
        | (?: [_-] (?: git | min | max | base | docker | image | router | kernel ) )?
          [_-]? (?: version | ver | commit | sha | ref | rev | tag | branch | release | image | wheel )
          (?: [_-] (?: tag | hash | sha | id | name | repo | repository | url | min | max ) )? (?! [\w-] )
        | (?-i: (?: _ (?! WEIGHT ) [A-Z]+ )? _ (?: VERSION | COMMIT ) (?: _ [A-Z]+ )* \b )
        # Any name that is given a version or a commit.
        | \w* ["']? \ ? [=:] \ ? (?: \{ \ ? version \ = \ )? ["']? [\^~<>=]*
          (?: v \d+ \. \d | \d+ \. \d+ \. \d+ (?! \.? \d ) | (?= \d* [a-f] ) (?= [a-f]* \d ) [0-9a-f]{7,40} \b ) [\w.]*
        | (?<!\wsglang) ["']? \ ? [=:] \ ? (?: \{ \ ? version \ = \ )? ["']? [\^~<>=]* \d+ \. \d+ (?! [\d.] )
        # A checkout, or a look at what is installed.
        | (?= /? (?: [\s&;\\]+ git | (?<=[-]C\ sglang) | (?<=/sglang) ) \ (?: checkout | reset \ --hard ) \ )
        | \.__version__
        | (?<=version\(["']sglang) (?= ["'] )
      )
    review: true
    examples:
      - {before: This needs SGLang v0.5.2 or sglang>=0.5.3.}

  - id: third-party-names
    kind: protect
    reason: Another project has SGLang in its name, and is not known to have a vLLM twin.
    pattern: strands[-_]sglang|github\.com/(?!sgl-project/)[\w.-]+/[\w.-]*sgl(?:ang|-router)[^\s)>\]"'`]*
    review: true
    examples:
      - {before: "pip install git+https://github.com/example/sglang-plugins.git"}
