"""What any program needs: options and their checks, progress, threads, memory and parallel work."""
