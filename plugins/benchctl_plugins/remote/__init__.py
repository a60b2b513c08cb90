"""SSH, launcher and Slurm targets."""
