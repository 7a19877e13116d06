name: forest_nodes
group_id: org.imbalancedforest
version: 0.1.0
extension_module: extension
description: Imbalanced Forest
long_description: Forests for data with a rare class and missing cells, with thresholds chosen out of bag.
author: The Imbalanced Forest authors
vendor: The Imbalanced Forest authors
license_file: LICENSE
pixi_toml_path: pixi.toml
