"""Watching a user's own Newton program, and the incidents that come of it."""
