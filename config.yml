# A template for registering a checkout by hand. `forest register` writes this file for you.
# Both paths must be absolute. Then add to knime.ini:
#   -Dknime.python.extension.config=<the path of this file>
org.imbalancedforest.forest_nodes:
  src: <the folder of knime.yml>
  python_executable: <the Python in which you ran pip install ".[knime]">
  debug_mode: false
