"""What the nodes of materials and lights come to, in glTF's terms."""
