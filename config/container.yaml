# The image's configuration. A container must listen on every address, so whatever publishes its port does the checking.
auth: none
