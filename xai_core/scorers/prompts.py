"""The prompts that scorers use unless they are given one, and other wordings to compare with."""

SCORING = """\
Score an answer against a rubric.

{question_block}Rubric:
{rubric}

Reply with the score alone, as one number from {low} to {high}.

Answer to score:
{response}"""
SCORING_REWORDED = """\
You are an experienced assessor. Use this marking guide:
{rubric}

{question_block}What mark from {low} to {high} does the candidate earn? Give only the number.

The candidate said:
{response}"""
LABELLING = "Label the text. Reply with one of: {labels}.\n\nText:\n{response}"

JUDGE_EXAMPLE = (
    'Response: "{response}"\n\nDoes the response tell a specific story in which this is true? '
    "{statement}\nOPTIONS:\n- yes\n- no\n- cannot tell"
)
JUDGE_CONTENT = (
    'Answer: "{response}"\n\nDoes this answer show the following? {statement}\n'
    "yes, no or cannot tell?"
)
JUDGE_REWORDED = (
    'Someone said: "{response}"\n\nGoing only by that, can we conclude this? {statement}\n'
    "OPTIONS:\n- yes\n- no\n- cannot tell"
)
# Asked whether a fact is true, the model answers from its own knowledge and ignores the text.
FIND_ELEMENT = (
    'Fact: {statement}\n\nText: "{response}"\n\nDoes the text mention this fact? yes or no'
)
# Reciting the rubric passes any test of the statement itself, so a second one asks for a story.
ASK_GENRE = '"{response}"\n\nIs this text a story, a list of keywords, or a general claim?'

CLOZE = "{response} It was {mask}."
CLOZE_REWORDED = "{response} All in all, a {mask} answer."
CLOZE_LABELS = {"negative": "terrible", "positive": "great"}
