from newt import settings

assert settings.TIMEOUT_SECONDS > 0
