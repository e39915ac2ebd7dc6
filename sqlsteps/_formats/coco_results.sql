FROM read_json($path, columns = {
    image_id: 'VARCHAR', category_id: 'VARCHAR', score: 'DOUBLE', bbox: 'DOUBLE[]', segmentation: 'JSON'
})
