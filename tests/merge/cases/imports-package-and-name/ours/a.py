import os
import xml.dom
