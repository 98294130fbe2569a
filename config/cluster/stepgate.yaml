# For the `cluster` profile of docker-compose.yml. The password is in PGPASSWORD.
database:
  url: postgres://stepgate@postgres/stepgate
temporal:
  address: temporal:7233
