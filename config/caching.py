"""The cache holds JSON. With Django's pickles, whoever could write to Redis could run code as Sayso."""

import orjson


class Serializer:
    dumps = staticmethod(orjson.dumps)
    loads = staticmethod(orjson.loads)
