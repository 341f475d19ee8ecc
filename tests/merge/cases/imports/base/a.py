import abc
import sys
