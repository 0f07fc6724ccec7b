"""All that rests on what Warp does not promise: its log's wording, its cache's layout, its config and its sort."""
