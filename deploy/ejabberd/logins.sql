-- Lets ejabberd check the passwords of Waymoot's accounts, and read nothing else.
-- Run it once in Waymoot's database, after `waymoot server --prepare-only` and once there is a role `ejabberd`.
-- A role looks first in the schema of its own name, and there ejabberd finds the table that it expects.

CREATE SCHEMA ejabberd;

CREATE VIEW ejabberd.users AS
SELECT
    split_part(jid, '@', 1) AS username,
    split_part(login, ',', 1) AS salt,
    split_part(login, ',', 2) AS password,
    split_part(login, ',', 3) AS serverkey,
    4096 AS iterationcount
FROM public.accounts
WHERE login IS NOT NULL;

GRANT USAGE ON SCHEMA ejabberd TO ejabberd;
GRANT SELECT ON ejabberd.users TO ejabberd;
