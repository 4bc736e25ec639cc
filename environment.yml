# Everything that unfold needs, without root: see docs/cluster.md.
name: unfold
channels: [conda-forge]
dependencies:
  - c-compiler
  - cmake
  - make
  - pkg-config
  - openmpi=5
  - scalapack
  - hdf5=1.14=nompi*
  - openblas
  - libblas=*=*openblas
  - yaml
  - libmatio
  - libzip
  - zlib
  - python
  - h5py
  - matplotlib-base
  - pytest
