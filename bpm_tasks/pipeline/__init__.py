"""The stages in their order, which offices have work waiting, and alerts."""
