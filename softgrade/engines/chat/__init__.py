"""The engine that asks a language model behind an OpenAI-compatible server to do the writing."""
