MAP([{{ by | each('lower({text})', ', ') }}]::VARCHAR[], [{{ by | each('id_key(by_{i})', ', ') }}]::VARCHAR[]) AS slice_values,
