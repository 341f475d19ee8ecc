<<<<<<< ours
#SBATCH --nodes=2
||||||| base
#SBATCH --nodes=1
=======
#SBATCH --nodes=4
>>>>>>> theirs
