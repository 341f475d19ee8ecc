from dataclasses import dataclass


@dataclass
class Job:
    name: str
    size: int
