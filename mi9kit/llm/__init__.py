"""The one door to models: providers, retries, recorded replies and cost."""
