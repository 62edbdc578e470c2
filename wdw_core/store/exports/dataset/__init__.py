"""Crops of persons with `metadata.parquet`, laid out as Hugging Face's `imagefolder` reads them."""
