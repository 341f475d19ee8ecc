import os

NAME = 1
