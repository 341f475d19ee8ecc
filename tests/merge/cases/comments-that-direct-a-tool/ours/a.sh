#SBATCH --nodes=2
