web: decided serve --host 0.0.0.0 --port $PORT
worker: decided worker
