FROM read_json($path, columns = {
    image_id: 'VARCHAR', category_id: 'VARCHAR', category: 'VARCHAR', score: 'DOUBLE', bbox: 'DOUBLE[]', segmentation: 'JSON',
    x: 'DOUBLE', y: 'DOUBLE', w: 'DOUBLE', h: 'DOUBLE', x1: 'DOUBLE', y1: 'DOUBLE', x2: 'DOUBLE', y2: 'DOUBLE'
})
