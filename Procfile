web: exec decided serve --host 0.0.0.0 --port $PORT
worker: exec decided worker
