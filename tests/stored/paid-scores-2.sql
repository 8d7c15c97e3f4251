BEGIN TRANSACTION;
CREATE TABLE paid (key TEXT PRIMARY KEY, origin TEXT NOT NULL, value TEXT NOT NULL);
INSERT INTO "paid" VALUES('8a5083c705e3d4ee058a7b46ea32a2bc400bb0d623f41fdaea6cc4df40540af7','','{
  "options": {
    "max_tokens": 512,
    "temperature": 0.0,
    "logprobs": true,
    "top_logprobs": 20
  },
  "reply": {
    "text": "{\"score\": 4, \"reason\": \"It was quick.\"}",
    "failure": "",
    "cut_at": null,
    "model": "scripted-1",
    "fingerprint": "",
    "chances": {},
    "usage": {
      "requests": 1,
      "input_tokens": 100,
      "output_tokens": 2,
      "cost": null
    },
    "prompt_is_counted": true,
    "seconds": 0.010083574999953271,
    "tried_model": ""
  },
  "sent_bytes": 430,
  "yardstick": {
    "tokens": 100,
    "characters": 430,
    "fewest": 83
  },
  "earlier_models": [],
  "stale": false,
  "settled_reading": null
}');
CREATE TABLE reply (key TEXT NOT NULL, origin TEXT NOT NULL, value TEXT NOT NULL);
INSERT INTO "reply" VALUES('8a7112c65bdb9fc73fc3121420c3a5f0d73c268965887bdf153afae83bf0390f','578895b3d1b3162252c7644f92a0090bd95b2cd4467008e3b99a9e2b327b6e08','{"text":"{\"score\": 4, \"reason\": \"It was quick.\"}","model":"scripted-1","usage":{"requests":1,"input_tokens":100,"output_tokens":2},"prompt_is_counted":true,"seconds":0.004369967000457109,"tried_model":"scripted-1"}');
CREATE TABLE unread (
    key TEXT NOT NULL, reader TEXT NOT NULL, replies INTEGER NOT NULL, PRIMARY KEY (key, reader)
);
CREATE INDEX paid_origin ON paid (origin);
CREATE INDEX reply_key ON reply (key);
CREATE INDEX reply_origin ON reply (origin);
COMMIT;
PRAGMA user_version = 2;
