import json
from pathlib import Path

import streamlit as st

amount = st.number_input("Amount", value=1000)
years = st.slider("Years", 1, 30, 5)
kind = st.selectbox("Kind", ["Car", "House", "Study"])
extras = st.multiselect("Extras", ["Insurance", "Holiday", "Early repayment"], ["Holiday"])
st.metric("Monthly", round(amount / (12 * years), 2))
if st.button("Save"):
    Path("loan.json").write_text(json.dumps([amount, years, kind, extras]))
    st.success("Saved")
