async def test_a_history_comes_as_fields_and_as_a_table(serve, own, index):
    index.publish({"demo/__init__.py": ""}, version="2.0")
    asked = {"package": "demo", "spellings": ["demo.run"], "history": True}
    response = await own(serve(index_url=index.url)).post("/api/check?blocks=en", json=asked)
    (finding,) = response.json()["findings"]
    assert finding["history"]["removed"] == {"after": "1.0", "by": "2.0", "exact": True}
    assert '"role":"releases"' in response.text
