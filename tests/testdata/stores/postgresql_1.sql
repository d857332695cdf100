CREATE SCHEMA tercet;
CREATE TABLE tercet.format AS SELECT 1::bigint AS version;
CREATE TABLE tercet.collections (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text COLLATE "C" NOT NULL UNIQUE, model bytea NOT NULL,
  revision bytea NOT NULL, dimensions bigint NOT NULL, items bigint NOT NULL DEFAULT 0, version bigint NOT NULL DEFAULT 0);
CREATE TABLE tercet.items (
  collection bigint NOT NULL, key bytea NOT NULL, id bytea NOT NULL, text bytea, metadata bytea, vector bytea,
  version bigint NOT NULL, PRIMARY KEY (collection, key));
CREATE INDEX ON tercet.items (collection, version);
CREATE INDEX ON tercet.items (collection, version) WHERE vector IS NULL;
INSERT INTO tercet.collections (name, model, revision, dimensions, items, version) VALUES ('c', '', '', 2, 1, 2);
INSERT INTO tercet.items VALUES
  (1, sha256('\xc3a9'), '\xc3a9', 'text', '{"n": 1}', '\x0000803f000000c0', 1),
  (1, sha256('gone'), 'gone', NULL, NULL, NULL, 2);
