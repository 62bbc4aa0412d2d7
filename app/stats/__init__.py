"""The statistics, in plain numpy and scipy. No I/O, and nothing imported from the rest of the app."""
