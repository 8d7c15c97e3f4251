BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE assignment (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	expert_id INTEGER NOT NULL, 
	response_id INTEGER NOT NULL, 
	rubric_id INTEGER, 
	dimension VARCHAR NOT NULL, 
	annotation TEXT, 
	applied JSON NOT NULL, 
	changed VARCHAR NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_assignment_expert_id FOREIGN KEY(expert_id) REFERENCES expert (id) ON DELETE CASCADE, 
	CONSTRAINT fk_assignment_response_id FOREIGN KEY(response_id) REFERENCES response (id) ON DELETE CASCADE, 
	CONSTRAINT fk_assignment_rubric_id FOREIGN KEY(rubric_id) REFERENCES rubric (id) ON DELETE CASCADE, 
	CONSTRAINT uq_assignment UNIQUE (expert_id, response_id, rubric_id, dimension)
);
INSERT INTO "assignment" VALUES(1,1,4,NULL,'','{"marks":[{"span":[0,2,12],"way":"raises","strength":3}],"ranking":[],"score":null,"comment":"","nothing_matters":false,"done":true}','[]','2026-12-28T08:44:04+00:00','2026-12-28T08:44:04+00:00');
INSERT INTO "assignment" VALUES(2,2,1,1,'Written care','{"marks":[{"span":[0,15,20],"way":"raises","strength":3}],"ranking":[],"score":null,"comment":"","nothing_matters":false,"done":true}','["one"]','2026-12-28T08:44:04+00:00','2026-12-28T08:44:04+00:00');
INSERT INTO "assignment" VALUES(3,2,2,1,'Written care',NULL,'[]','2026-12-28T08:44:04+00:00','2026-12-28T08:44:04+00:00');
CREATE TABLE expert (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	origin VARCHAR NOT NULL, 
	link_hash VARCHAR, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_expert_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_expert UNIQUE (project_id, name)
);
INSERT INTO "expert" VALUES(1,1,'Before any rubric','imported',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "expert" VALUES(2,1,'Linked','link','d7b7100313aba6f361aa4cdd138a98e2cb855f83b0b9ea97f4a31e93cce9e340','2026-12-28T08:44:04+00:00');
CREATE TABLE job (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	scorer_id INTEGER NOT NULL, 
	"plan" VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	message VARCHAR NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_job_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_job_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorer (id) ON DELETE CASCADE
);
INSERT INTO "job" VALUES(1,1,1,'{
  "steps": [
    {
      "kind": "score",
      "method": "",
      "unit": null,
      "budget": null,
      "seed": 0,
      "edit": ""
    }
  ],
  "response_ids": [
    1,
    2,
    6
  ]
}','cancelled','','2026-12-28T08:44:04+00:00');
CREATE TABLE project (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR NOT NULL, 
	instructions VARCHAR NOT NULL, 
	credit VARCHAR NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT uq_project UNIQUE (name)
);
INSERT INTO "project" VALUES(1,'Two dimensions','Read the question and the rubric. In each response, mark the words that raise or lower the score that you would give. Mark only what matters.','','2026-12-28T08:44:04+00:00');
INSERT INTO "project" VALUES(2,'Wide','Read the question and the rubric. In each response, mark the words that raise or lower the score that you would give. Mark only what matters.','','2026-12-28T08:44:04+00:00');
CREATE TABLE response (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	item VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	current BOOLEAN NOT NULL, 
	entry TEXT NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_response_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_response UNIQUE (project_id, item, "key", version)
);
INSERT INTO "response" VALUES(1,1,'Q1','a',1,1,'{"key":"a","response":[["response","I listened and fixed it.",false]],"item":"Q1","facts":{"human":{"Written care R1":2.0,"Care R1":5.0,"Rater 2":4.0},"outside":{"GPT":4.5},"groups":{"Site":"North"},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(2,1,'Q1','b',1,1,'{"key":"b","response":[["response","I shouted.",false]],"item":"Q1","facts":{"human":{"Written care R1":1.0,"Care R1":2.0,"Rater 2":3.0},"outside":{},"groups":{"Site":"N/A"},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(3,1,'Q1','c',1,0,'{"key":"c","response":[["response","A first try.",false]],"item":"Q1","facts":{"human":{"Care R1":3.0},"outside":{},"groups":{"Site":"East"},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(4,1,'Q2','a',1,1,'{"key":"a","response":[["response","I apologised.",false]],"item":"Q2","facts":{"human":{"Rater 1":3.0},"outside":{},"groups":{"Site":"North"},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(5,1,'Q2','b',1,1,'{"key":"b","response":[["response","I waited.",false]],"item":"Q2","facts":{"human":{"Rater 1":1.0},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(6,1,'Q1','c',2,1,'{"key":"c","response":[["response","I fixed the second try.",false]],"item":"Q1","facts":{"human":{},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(7,1,'Item 3','Pasted 6',1,1,'{"key":"Pasted 6","response":[["response","It rained. I listened.",false]],"item":"Item 3","facts":{"human":{},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(8,2,'Q1','1',1,1,'{"key":"1","response":[["response","I listened.",false]],"item":"Q1","facts":{"human":{"Q1 rater 1":5.0,"Q2 rater 1":1.0,"Rater 3":2.0},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(9,2,'Q2','1',1,1,'{"key":"1","response":[["response","I left.",false]],"item":"Q2","facts":{"human":{"Q1 rater 1":5.0,"Q2 rater 1":1.0,"Rater 3":2.0},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(10,2,'Q1','2',1,1,'{"key":"2","response":[["response","I shouted.",false]],"item":"Q1","facts":{"human":{"Q1 rater 1":2.0,"Q2 rater 1":4.0,"Rater 3":3.0},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
INSERT INTO "response" VALUES(11,2,'Q2','2',1,1,'{"key":"2","response":[["response","I fixed it.",false]],"item":"Q2","facts":{"human":{"Q1 rater 1":2.0,"Q2 rater 1":4.0,"Rater 3":3.0},"outside":{},"groups":{},"label":null}}','2026-12-28T08:44:04+00:00');
CREATE TABLE result (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	response_id INTEGER NOT NULL, 
	scorer_id INTEGER NOT NULL, 
	rubric_id INTEGER, 
	kind VARCHAR NOT NULL, 
	variant VARCHAR NOT NULL, 
	score DOUBLE, 
	body VARCHAR, 
	error VARCHAR, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_result_response_id FOREIGN KEY(response_id) REFERENCES response (id) ON DELETE CASCADE, 
	CONSTRAINT fk_result_rubric_id FOREIGN KEY(rubric_id) REFERENCES rubric (id) ON DELETE CASCADE, 
	CONSTRAINT fk_result_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorer (id) ON DELETE CASCADE, 
	CONSTRAINT uq_result UNIQUE (scorer_id, kind, variant, response_id, rubric_id)
);
INSERT INTO "result" VALUES(1,1,1,1,'score','',4.5,'{"name":"by_keywords","kind":"function","scale":null,"dimension":"","classes":[],"repeatable":true,"revision":"","precision":"","prompts":[],"settings":{}}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(2,2,1,1,'score','',1.0,NULL,NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(3,6,1,1,'score','',3.0,NULL,NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(4,4,1,2,'score','',2.5,'{"name":"by_keywords","kind":"function","scale":null,"dimension":"","classes":[],"repeatable":true,"revision":"","precision":"","prompts":[],"settings":{}}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(5,5,1,2,'score','',2.0,NULL,NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(6,1,2,1,'score','',2.4,'{"name":"<lambda>","kind":"function","scale":null,"dimension":"","classes":[],"repeatable":true,"revision":"","precision":"","prompts":[],"settings":{}}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(7,2,2,1,'score','',1.0,NULL,NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(8,6,2,1,'score','',2.3,NULL,NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(9,1,1,1,'explanation','leave_one_out word auto 0',4.5,'{"format":1,"version":"0.1.0","response":[["response","I listened and fixed it.",false]],"spans":[[0,0,1],[0,2,10],[0,11,14],[0,15,20],[0,21,24]],"values":[0.0,1.5,0.0,1.0,0.0],"stderr":[0.0,0.0,0.0,0.0,0.0],"score":4.5,"baseline":2.0,"baseline_declared":false,"calls":7,"billed":null,"exact":true,"complete":true,"scorer":{"name":"by_keywords","kind":"function","scale":null,"dimension":"","classes":[],"repeatable":true,"revision":"","precision":"","prompts":[],"settings":{}},"method":"leave_one_out","signed":true,"unit":"word","budget":7,"seed":0,"target":null,"sentence":null,"masked":false,"repeats":1,"noise_sd":null,"unreadable":[],"warnings":[],"notes":[],"details":{}}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(10,1,1,1,'deletion','leave_one_out word auto 0',1.70000000000000017763e+00,'{"comprehensiveness":1.7000000000000002,"sufficiency":0.7999999999999998,"chance":1.4}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(11,1,1,1,'audit','Fillers',0.0,'{"before":"I listened and fixed it.","after":"er, I listened and fixed it.","score_before":4.5,"score_after":4.5,"unreadable":""}',NULL,'2026-12-28T08:44:04+00:00');
INSERT INTO "result" VALUES(12,7,1,3,'explanation','leave_one_out word 50 7 sentence=1 target=very good masked=True repeats=2',3.5,'{"format":1,"version":"0.1.0","response":[["response","It rained. I listened.",false]],"spans":[[0,11,12],[0,13,22]],"values":[0.0,1.5],"stderr":[0.0,0.0],"score":3.5,"baseline":2.0,"baseline_declared":false,"calls":4,"billed":null,"exact":true,"complete":true,"scorer":{"name":"by_keywords","kind":"function","scale":null,"dimension":"","classes":[],"repeatable":true,"revision":"","precision":"","prompts":[],"settings":{}},"method":"leave_one_out","signed":true,"unit":"word","budget":4,"seed":0,"target":null,"sentence":1,"masked":false,"repeats":1,"noise_sd":null,"unreadable":[],"warnings":[],"notes":[],"details":{}}',NULL,'2026-12-28T08:44:04+00:00');
CREATE TABLE rubric (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	item VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	rubric TEXT NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_rubric_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_rubric UNIQUE (project_id, item, version)
);
INSERT INTO "rubric" VALUES(1,1,'Q1',1,'{"dimensions":[{"name":"Care","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Ignores them.","label":""},{"score":5.0,"descriptor":"Listens to them.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null},{"name":"Written care","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Writes nothing.","label":""},{"score":5.0,"descriptor":"Writes it down.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"Care\n5 = Listens to them.\n1 = Ignores them.\n\nWritten care\n5 = Writes it down.\n1 = Writes nothing.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "rubric" VALUES(2,1,'Q2',1,'{"dimensions":[{"name":"Overall","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Ignores the customer.","label":""},{"score":5.0,"descriptor":"Listens to the customer and fixes the problem.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"5 = Listens to the customer and fixes the problem.\n1 = Ignores the customer.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "rubric" VALUES(3,1,'Item 3',1,'{"dimensions":[{"name":"Overall","low":1.0,"high":3.0,"levels":[{"score":1.0,"descriptor":"Bad.","label":""},{"score":3.0,"descriptor":"Good.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"3 = Good.\n1 = Bad.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "rubric" VALUES(4,1,'Q1',2,'{"dimensions":[{"name":"Care","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Ignores them.","label":""},{"score":5.0,"descriptor":"Listens to them.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null},{"name":"Written care","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Writes nothing.","label":""},{"score":5.0,"descriptor":"Notes it down.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"Care\n5 = Listens to them.\n1 = Ignores them.\n\nWritten care\n5 = Notes it down.\n1 = Writes nothing.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "rubric" VALUES(5,2,'Q1',1,'{"dimensions":[{"name":"Overall","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Ignores the customer.","label":""},{"score":5.0,"descriptor":"Listens to the customer and fixes the problem.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"5 = Listens to the customer and fixes the problem.\n1 = Ignores the customer.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "rubric" VALUES(6,2,'Q2',1,'{"dimensions":[{"name":"Overall","low":1.0,"high":5.0,"levels":[{"score":1.0,"descriptor":"Ignores the customer.","label":""},{"score":5.0,"descriptor":"Listens to the customer and fixes the problem.","label":""}],"indicators":[],"description":"","statements":[],"needs_example":null}],"question":"","source":"5 = Listens to the customer and fixes the problem.\n1 = Ignores the customer.","notes":[],"unused":[]}','2026-12-28T08:44:04+00:00');
CREATE TABLE scorer (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	settings TEXT NOT NULL, 
	created VARCHAR NOT NULL, 
	CONSTRAINT fk_scorer_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_scorer UNIQUE (project_id, name)
);
INSERT INTO "scorer" VALUES(1,1,'flan-t5-base','{"model":"google/flan-t5-base","kind":"statements","dimension":"Overall","prompt":null,"scale":null,"labels":null,"order":[],"examples":[],"precision":"auto","device":null,"base_url":null,"system":null,"reading":"auto","score_label":null,"temperature":0.0,"max_tokens":null,"price":null,"spend_cap":null,"concurrency":8,"timeout":60.0,"calibration":null,"trained_on":[]}','2026-12-28T08:44:04+00:00');
INSERT INTO "scorer" VALUES(2,1,'flan-t5-base, Written care','{"model":"google/flan-t5-base","kind":null,"dimension":"Written care","prompt":null,"scale":null,"labels":null,"order":[],"examples":[],"precision":"auto","device":null,"base_url":null,"system":null,"reading":"auto","score_label":null,"temperature":0.0,"max_tokens":null,"price":null,"spend_cap":null,"concurrency":8,"timeout":60.0,"calibration":null,"trained_on":[]}','2026-12-28T08:44:04+00:00');
CREATE TABLE setting (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
CREATE INDEX ix_expert_link_hash ON expert (link_hash);
CREATE INDEX ix_expert_project_id ON expert (project_id);
CREATE INDEX ix_response_project_id ON response (project_id);
CREATE INDEX ix_rubric_project_id ON rubric (project_id);
CREATE INDEX ix_scorer_project_id ON scorer (project_id);
CREATE INDEX ix_assignment_expert_id ON assignment (expert_id);
CREATE INDEX ix_assignment_response_id ON assignment (response_id);
CREATE INDEX ix_assignment_rubric_id ON assignment (rubric_id);
CREATE INDEX ix_job_project_id ON job (project_id);
CREATE INDEX ix_job_scorer_id ON job (scorer_id);
CREATE INDEX ix_result_response_id ON result (response_id);
CREATE INDEX ix_result_rubric_id ON result (rubric_id);
CREATE INDEX ix_result_scorer_id ON result (scorer_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('project',2);
INSERT INTO "sqlite_sequence" VALUES('rubric',6);
INSERT INTO "sqlite_sequence" VALUES('response',12);
INSERT INTO "sqlite_sequence" VALUES('expert',2);
INSERT INTO "sqlite_sequence" VALUES('assignment',3);
INSERT INTO "sqlite_sequence" VALUES('scorer',2);
INSERT INTO "sqlite_sequence" VALUES('result',12);
INSERT INTO "sqlite_sequence" VALUES('job',1);
COMMIT;
