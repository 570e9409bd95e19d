"""What the jobs run that write the files which users read."""
