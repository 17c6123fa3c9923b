"""The story of one picture. Its text is in assets/story.toml."""

import streamlit as st

from ucl._parameters import STAGE_PARAMETERS
from ucl.dashboard.widgets import controls, sliders
from ucl.dashboard.widgets.page import read, show, write
from ucl.lessons import course
from ucl.panels import lessons, story
from ucl.panels.values import Heading

article = course.story()
with st.container(key="story"):
    with st.container(key="story-stage"):
        show(story.stage, height="var(--map-height)")
    steps = st.container(key="story-steps")
for number, step in enumerate(article.steps):
    with steps.container(key=f"story-step-{number}"):
        write(Heading(step.title))
        show(lessons.lesson_text, article, step.text, name=f"story-text-{number}")
        if step.control == story.GUESS:
            binding = controls.bind(story.GUESS)
            controls.radio("Your guess", read(story.guesses), binding, horizontal=True, label_visibility="collapsed")
            show(story.verdict)
        elif step.control:
            sliders.slider(STAGE_PARAMETERS[step.control], "story")
        if step is article.steps[-1] and st.button("Try it on the Overview", type="primary"):
            st.switch_page("pages/overview.py")
