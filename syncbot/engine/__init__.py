"""The real surface of the engine that a fork runs on: what exists, so that the audit can say what does not."""
