#SBATCH --nodes=1
