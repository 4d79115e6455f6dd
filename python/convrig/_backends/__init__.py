"""The built-in backends that are written in Python. The program loads each as a plug-in."""
