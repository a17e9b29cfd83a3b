"""Describe and judge finished fits. Whatever is fitted again here goes through `Method`."""
