"""Gives server commands to vLLM's own parser: `python recipe_vllm.py COMMANDS_JSON`. No server is started.

Each command is a name, the words after vLLM's module, and the GPUs that upstream's took.
"""

import argparse
import contextlib
import io
import json
import sys
from collections import Counter
from pathlib import Path

from rollout_runtime.arguments import engine_options


def outcome_of(words: list[str], gpus: int) -> tuple[str, str]:
    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    parser, serve = FlexibleArgumentParser(), ServeSubcommand()
    serve.subparser_init(parser.add_subparsers(dest="subparser", required=True))
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            args = parser.parse_args(words)
            serve.validate(args)
        except SystemExit:
            return "refused", errors.getvalue().splitlines()[-1]
        except (argparse.ArgumentTypeError, TypeError, ValueError) as error:
            return "refused", repr(error)
    used = args.tensor_parallel_size * args.pipeline_parallel_size * args.data_parallel_size
    used *= args.prefill_context_parallel_size
    return ("accepted, same GPUs", "") if used == gpus else ("other GPUs", f"{used} for upstream's {gpus}")


def main() -> None:
    import vllm

    engine_options()  # gives vLLM a device, which its parser needs
    for title, commands in json.loads(Path(sys.argv[1]).read_text()).items():
        outcomes = [(name, *outcome_of(words, gpus)) for name, words, gpus in commands]
        for name, outcome, detail in (each for each in outcomes if each[2]):
            print(f"{outcome:24} {name}  {detail}")
        print(f"vLLM {vllm.__version__}, {len(outcomes)} {title}: {dict(Counter(each[1] for each in outcomes))}")


if __name__ == "__main__":
    main()
