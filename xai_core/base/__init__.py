"""What every layer uses: errors, frozen values, limits, progress and the data folder."""
