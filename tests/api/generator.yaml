# The generator knows bytes only by this content type.
content_type_overrides:
  application/zip: application/octet-stream
