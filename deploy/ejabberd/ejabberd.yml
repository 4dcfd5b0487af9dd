# A closed ejabberd for Waymoot: the same file on every node. Set these five, and see docs/deployment.md.
define_macro:
  DOMAIN: localhost
  CERTIFICATES: /etc/ejabberd/waymoot/server.*
  DATABASE_HOST: db.example
  DATABASE_NAME: waymoot
  DATABASE_PASSWORD: ""

hosts: [DOMAIN]
certfiles: [CERTIFICATES]
acme: { auto: false }
loglevel: warning
hide_sensitive_log_data: true

listen:
  - port: 5222
    module: ejabberd_c2s
    starttls_required: true
    # Prosody's limit, which Waymoot's parts of 128 KiB stay within. There is no shaper: it would slow agents to a crawl.
    max_stanza_size: 262144

# Accounts are Waymoot's own, read through logins.sql. Without a cache, a change holds from the next login.
auth_method: sql
auth_password_format: scram
auth_use_cache: false
disable_sasl_mechanisms: [digest-md5, X-OAUTH2]
sql_type: pgsql
sql_server: DATABASE_HOST
sql_database: DATABASE_NAME
sql_username: ejabberd
sql_password: DATABASE_PASSWORD
sql_pool_size: 2

# Replicas and clients share accounts, so there is no cap on an account's connections.
shaper_rules:
  max_user_sessions: infinity
s2s_access: none
# A node that is silent for this many seconds is taken for dead.
net_ticktime: 8

# No mod_offline, so that a message to an absent agent bounces at once, and no mod_register.
modules:
  mod_ping: {}
