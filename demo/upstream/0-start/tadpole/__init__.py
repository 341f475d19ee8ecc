"""A very small reinforcement-learning loop on SGLang."""
