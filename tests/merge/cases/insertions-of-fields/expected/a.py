from dataclasses import dataclass


@dataclass
class Job:
    name: str
<<<<<<< ours
    size: int
||||||| base
=======
    seed: int
>>>>>>> theirs
