"""A small made-up engine, and the config of a fork that runs on it."""

import msgspec

from syncbot.engine.config import EngineConfig
from syncbot.engine.surface import Program, Setting, Surface, write_surface

BACKEND = Setting(choices=("FLASH", "TRITON"), any_case=True)
SERVER_FIELDS = {
    "model": Setting(),
    "port": Setting(number=True),
    "max_batch": Setting(number=True),
    "memory_share": Setting(number=True),
    "backend": BACKEND,
    "draft_config": Setting(config="DraftConfig"),
}
ROUTER_FIELDS = {"policy": Setting(), "timeout": Setting(number=True)}
SAMPLING = ("max_tokens", "min_tokens", "seed", "temperature", "top_p")

SURFACE = Surface(
    version=1,
    engine="motor",
    release="1.2.0",
    programs={
        "server": Program(
            "1.2.0",
            flags={
                **{f"--{name.replace('_', '-')}": setting for name, setting in SERVER_FIELDS.items()},
                "--eager": Setting(takes="nothing", negatable=True),
                "-b": Setting(number=True, alias_of="--max-batch"),
                "-p": Setting(number=True, alias_of="--port"),
                "--graph-sizes": Setting(takes="many"),
                "--parser": Setting(choices=("plain",), extensible=True),
                "--headless": Setting(takes="nothing", standalone_only=True),
            },
            fields=SERVER_FIELDS,
            routes=("/health", "/v1/complete", "/reset_cache", "/jobs/{id}"),
        ),
        "router": Program(
            "0.3",
            flags={"--policy": Setting(choices=("random", "sticky_hash")), "--timeout": Setting(number=True)},
            fields=ROUTER_FIELDS,
            routes=("/workers", "/generate"),
        ),
    },
    configs={
        "DraftConfig": {"method": Setting(choices=("ngram", "tree")), "steps": Setting(number=True)},
        "ServerConfig": SERVER_FIELDS,
        "RouterConfig": ROUTER_FIELDS,
        "Sampling": dict.fromkeys(SAMPLING, Setting()),
    },
    variables=("MOTOR_LOG_LEVEL", "MOTOR_OLD_TIMEOUT"),
    unread_variables=("MOTOR_OLD_TIMEOUT",),
    sampling_fields=SAMPLING,
    modules={
        "motor": "Client",
        "motor.config": "DraftConfig RouterConfig ServerConfig",
        "motor.sampling": "Sampling",
        "motor.api": "",
        "motor.api.server": "main",
        "motor.lazy": None,
    },
)

SETTINGS = {
    "name": "motor",
    "pin": {"path": "Dockerfile", "pattern": r"motor:v([\d.]+)"},
    "patches": ["patches/motor*.patch"],
    "programs": {
        "server": {
            "flag_prefix": "--motor-",
            "commands": ["motor serve", "motor.api.server"],
            "withheld": ["model", "port"],
            "withheld_lists": ["SKIPPED"],
            "overrides": [{"key": "overrides", "beside": "role"}],
            "holders": ["server_settings.kwargs"],
            "own_fields": ["label"],
            "address": "server_host|motor",
        },
        "router": {
            "flag_prefix": "--router-",
            "commands": ["motor-router"],
            "holders": ["*.router_settings"],
            "address": "router",
            "forwards_to": "server",
            "forwarded_routes": ["/generate"],
        },
    },
    "variable_prefixes": ["MOTOR_"],
    "plugin_variable_prefixes": ["MOTOR_NPU_"],
    "upstream_routes": ["/generate", "/flush"],
    "request_helpers": ["_call"],
    "sampling_holders": ["*.*sampling"],
    "sampling_key": "sampling",
}
CONFIG = msgspec.convert(SETTINGS, EngineConfig)


def record(folder, **changes):
    surface = msgspec.structs.replace(SURFACE, **changes)
    write_surface(surface, folder / f"motor-{surface.release}.json")


def patch(path, *added):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1,1 +1,{len(added) + 1} @@\n import os\n" + "".join(
        f"+{line}\n" for line in added
    )
