"""Small pieces that every layer uses: errors, limits, progress, threads and safe files."""
