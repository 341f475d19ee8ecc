"""A very small reinforcement-learning loop on vLLM."""
