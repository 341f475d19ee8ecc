import abc
import re
import sys
