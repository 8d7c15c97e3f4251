BEGIN TRANSACTION;
CREATE TABLE paid (key TEXT PRIMARY KEY, origin TEXT NOT NULL, value TEXT NOT NULL);
INSERT INTO "paid" VALUES('b773041a737954e1531a64acd32d579a0bb520c84a3c772580dc65c3d3aa6388','','{
  "options": {
    "max_tokens": 512,
    "temperature": 0.0,
    "logprobs": true,
    "top_logprobs": 20
  },
  "reading": "logprobs",
  "mass": 1.0,
  "served_model": "scripted-1",
  "failure": null,
  "seconds": 0.03868578900005559,
  "sent_bytes": 227,
  "usage": {
    "requests": 1,
    "input_tokens": 100,
    "output_tokens": 2,
    "cost": null
  }
}');
INSERT INTO "paid" VALUES('eb9c8d121796eacbb444c73803ee5851768bd58b5af4da942ae4c3a12d64387b','d537173fd5d10aef1da9fa5b813a5e833a5f9992913f3b81b8b5cd9bab4339cc','[3.5]');
INSERT INTO "paid" VALUES('555513ff71fd8a837c3983b8c2a17d2df50370c30dbc73a47c5825698a86741f','578895b3d1b3162252c7644f92a0090bd95b2cd4467008e3b99a9e2b327b6e08','[3.5]');
INSERT INTO "paid" VALUES('09dbdf85e0146a191b2752d2d774b7833c5a7a296439ac90e64d75aac70dfa4a','','{
  "options": {
    "max_tokens": 512,
    "temperature": 0.0
  },
  "reading": "parsed",
  "mass": null,
  "served_model": "scripted-1",
  "failure": null,
  "seconds": 0.0032447769999635057,
  "sent_bytes": 110,
  "usage": {
    "requests": 1,
    "input_tokens": 100,
    "output_tokens": 2,
    "cost": null
  }
}');
INSERT INTO "paid" VALUES('b0712f792f37e31212e98b835bba0013d7c89339c5804059463f37870e921836','d537173fd5d10aef1da9fa5b813a5e833a5f9992913f3b81b8b5cd9bab4339cc','[2.0]');
INSERT INTO "paid" VALUES('ac3658fc2b6b34d203f27005cd60a28e949015dda89af9754e2c79b4d6888382','578895b3d1b3162252c7644f92a0090bd95b2cd4467008e3b99a9e2b327b6e08','[4.0]');
CREATE INDEX paid_origin ON paid (origin);
COMMIT;
PRAGMA user_version = 1;
