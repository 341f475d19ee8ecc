from tadpole import settings

assert settings.TIMEOUT_SECONDS > 0
